"""The served files, their unsaved text, and the rules that they compile to."""
