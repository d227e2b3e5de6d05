"""The report on a folder of playtests, which sets people beside bots."""
