"""Is this crystal a perovskite, and will this composition form one?"""
