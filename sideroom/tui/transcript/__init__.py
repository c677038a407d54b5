"""The transcript: any range of rows, laid out only where it is on screen.

From text to cells: `pieces` cuts a row's text, `layout` turns one piece into lines, `entry` adds
the label and the folds, `window` holds the rows at hand, `viewport` picks the visible lines,
`painter` colours them, and `widget` joins all that to Textual.
"""
