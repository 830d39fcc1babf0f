"""Fumen, the text in which players share boards and games. The `py-fumen` library does the coding.

A fumen is a list of pages, each a field of 10 x 23 cells with perhaps a piece on it and a comment. A *quiz* comment, as in
`#Q=[T](I)LJO`, tells the held piece, the current one and those that follow.
"""
