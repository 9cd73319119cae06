"""The machinery around pu_lib: the `pu` command, tables in and out, and the book's builder."""
