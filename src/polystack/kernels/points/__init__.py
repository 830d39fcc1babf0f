"""Playing for points: a net of gain and risk, and a search over the unknown pieces."""
