"""What kind of news a story is: the twelve topic types of the TDT annotation guide."""

# Each type's name and heading, in the order of Huang's tables.
TOPIC_TYPES = {
    "elections": "Elections",
    "scandals": "Scandals and hearings",
    "legal": "Legal and criminal cases",
    "natural_disaster": "Natural disasters",
    "accident": "Accidents",
    "violence": "Violence and war",
    "science": "Science and health",
    "finance": "Finance",
    "new_laws": "New laws",
    "sports": "Sports",
    "diplomacy": "Politics and diplomacy",
    "celebrity": "Celebrity and human interest",
}
