"""TRACE: "Travel Reinforcement Recommendation Based on Location-Aware Context Extraction". Equations keep their
numbers from that paper."""
