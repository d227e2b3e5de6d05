"""One layout of boards, for the terminal, the report and the sandbox."""
