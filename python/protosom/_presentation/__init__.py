"""What the plots and the report both say of a model. None of it needs Matplotlib."""
