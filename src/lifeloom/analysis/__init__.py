"""Finding out what a pattern becomes, which objects it holds, and where another pattern lies in it.

To follow `World.outcome`, start at `outcome/identify.py`. Engines are reached only through the names that
`lifeloom.engines` exports.
"""
