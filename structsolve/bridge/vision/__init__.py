"""Read the near truss of a bridge from a photo, a sketch or a CAD view."""
