assert all(any(row[column] == "✗ missing" for row in rows) for column in range(1, 5))
