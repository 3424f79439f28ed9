"""Timetables of public transport, and the earliest arrivals by them."""
