"""The pages that staff see. Each module has a blueprint called `pages`, which the application finds by itself."""
