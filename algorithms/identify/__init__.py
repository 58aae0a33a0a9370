"""The Identify group."""
