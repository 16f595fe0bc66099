"""Controls around the charts, and HTML views of requests. No simulation logic lives here."""
