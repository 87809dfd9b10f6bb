"""Tickets, pull requests, wiki pages, designs and web pages as versioned evidence."""
