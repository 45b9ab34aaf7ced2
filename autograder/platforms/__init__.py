"""Files that travel to and from learning platforms: rosters, archives and mark sheets."""
