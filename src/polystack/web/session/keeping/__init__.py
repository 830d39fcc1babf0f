"""What keeps a game from being lost.

matches  <-->  `states`  --> `writing` --> JSON in the tab's storage, which outlasts a reload and the server
                  |      <-- `reading` <--
              `earlier`: the states that something replaced, which the person can bring back
"""
