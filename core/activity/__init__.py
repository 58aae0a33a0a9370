"""When people arrive and leave: the calendar, the count cube and what is derived from it."""
