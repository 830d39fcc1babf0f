"""Source files, zips and folders as programs: unpacking them, and building what they hold."""
