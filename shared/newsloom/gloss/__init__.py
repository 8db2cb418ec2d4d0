"""Stage 2: Chinese words glossed into English."""
