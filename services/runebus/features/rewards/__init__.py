"""The service `rewards`: the daily streak, quests, achievements' rewards and operators' gifts."""
