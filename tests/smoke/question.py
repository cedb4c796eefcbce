from answer import VALUE

__all__ = ["VALUE"]
