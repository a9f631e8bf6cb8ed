"""Each file is named after its revision: 0001_…, 0002_…"""
