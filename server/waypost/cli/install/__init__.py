"""What `waypost install` writes for each client, and the safe editing of users' settings files."""
