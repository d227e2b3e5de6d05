"""The checked rules in plain sentences. Nothing here knows of pages or fonts."""
