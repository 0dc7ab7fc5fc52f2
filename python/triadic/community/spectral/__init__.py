"""The linear algebra that all methods share: sparse products, eigenvectors and k-means."""
