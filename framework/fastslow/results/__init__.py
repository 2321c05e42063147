"""Results, and the forms they take: text, files, figures and reports."""
