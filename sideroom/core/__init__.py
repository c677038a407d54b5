"""Everything that decides. The front ends enter through `facade.Sideroom`."""
