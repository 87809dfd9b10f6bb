"""Workers and other confined callers: their scopes, tokens, briefs and reports."""
