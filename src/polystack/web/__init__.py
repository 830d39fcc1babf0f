"""The two-board page. The engine runs here; the browser draws and sends keys."""
