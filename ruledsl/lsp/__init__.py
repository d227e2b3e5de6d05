"""The language server: the services of `ide`, in the words of the Language Server Protocol."""
