"""What any program needs, a file each. Nothing here knows of photos, and none of it is public."""
