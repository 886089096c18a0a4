"""Drawing charts as SVG and PNG, with Matplotlib."""
