"""The guided steps that the app shows unless it is given others.

They are meant to be done in order, on one account.
"""

GUIDE = {
    "1. Monday's note": "Send “Remember that I am a vegetarian.” Press New chat, and send "
    "“Suggest a dinner recipe.” Find Monday's note in the request.",
    "2. Goa": "Send “I'm planning a trip to Goa in December.” In one new chat ask “What should I "
    "pack for the trip?”, and in another “What should I cook for dinner?” Which request has Goa?",
    "3. Delete the chat": "Open chat 1, at the bottom of the list, and press Delete chat. In a new "
    "chat, ask “What do you remember about me?”",
    "4. Delete the fact": "Send “My locker is number 58.” On the Memory tab, delete that memory. "
    "In a new chat, ask “Which locker is mine?” Which layer has 58?",
    "5. A temporary chat": "Tick Temporary, and send “Remember that I am allergic to peanuts.” "
    "Untick it, and ask “What am I allergic to?”",
    "6. The move to Pune": "Send “I live in Bengaluru.” In a new chat, send “I have moved to "
    "Pune.” In another, ask “Where do I live?” Then open the Pune chat, and try Undo.",
    "7. Two projects": "In Settings, add the projects School and Novel. Pick School, and send "
    "“Remember that the deadline is 3 March.” Ask “When is the deadline?” in a new chat in each.",
    "8. Memory as a tool": "In Settings, make memory a tool. In a new chat with no project, send "
    "“Suggest a dinner recipe.”, and then “Suggest a dinner recipe that suits my diet.”",
}
