"""A vision-language model in this process, through transformers."""
