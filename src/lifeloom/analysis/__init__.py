"""What a pattern becomes, and what random soups leave."""
