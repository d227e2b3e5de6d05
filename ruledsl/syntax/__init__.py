"""From the text of a rule file to a tree, and back."""
