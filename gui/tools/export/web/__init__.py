"""Steps, lectures and reports as one HTML file, drawn by the painters of the window."""
