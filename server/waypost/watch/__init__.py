"""Follows a conversation through its client's hooks.

A hook may be a process of its own, before and after each tool. So `events`, `actions`, `shell`, `records` and
`tracking` import next to nothing, and the other modules are loaded only when there may be something to say.
"""
