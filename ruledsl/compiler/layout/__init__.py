"""The fourth pass: gives the state its slots, and decides what is called and what is inlined."""
