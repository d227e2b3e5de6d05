"""The help beside the editor, which is made from the docs."""
