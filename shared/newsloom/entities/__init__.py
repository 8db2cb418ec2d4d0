"""Names resolved to a knowledge base."""
