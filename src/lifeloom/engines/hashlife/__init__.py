"""The engine for regular patterns and distant generations: a quadtree that caches its nodes' futures."""
