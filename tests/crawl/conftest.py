from support.crawling import site

__all__ = ["site"]
