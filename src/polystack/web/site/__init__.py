"""`polystack site`: the page as static files. `web.browser` is the part that then runs in the browser."""
