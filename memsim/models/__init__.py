"""What language models are asked, what a large one was recorded writing, and a stand-in for one."""
