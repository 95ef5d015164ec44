"""Offline pages. Each is NAME.html, NAME.css and NAME.js, which `page.Page` joins into one file."""
