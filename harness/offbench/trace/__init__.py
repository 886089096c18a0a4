"""`offbench trace`: what a user's own program did on the GPU.

`recording` runs the program, `records` reads what it left, and `findings` judges that. `report`
puts those together, and `output` writes the report.
"""
