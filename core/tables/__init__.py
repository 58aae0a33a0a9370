"""The one reader of tables, as analysts hold them."""
