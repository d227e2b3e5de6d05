"""What an editor needs to know of the rules. The language server and the sandbox both ask here.

A place in a file is a count of characters from the start of the text as the editor holds it.
"""
