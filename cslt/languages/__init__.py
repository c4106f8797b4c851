"""What differs by language: where sentences end, and how numbers are said. For now, English."""
