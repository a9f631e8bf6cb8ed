"""A made-up cooking channel, with habits that a ranker can learn."""

from datetime import UTC, datetime, timedelta

from tagtide.ranking import Transcript, Video

DISHES = {
    "bread": ["sourdough", "focaccia", "ciabatta", "baguette", "brioche", "pretzel", "bagel", "naan"],
    "soup": ["minestrone", "gazpacho", "chowder", "borscht", "ramen", "goulash", "laksa", "bisque"],
    "dessert": ["tiramisu", "baklava", "pavlova", "cheesecake", "eclair", "macaron", "strudel", "brownie"],
}
TALK = {
    "bread": "Mix the flour with yeast and water. Knead the dough, let the dough rise, and bake it. "
    "A crisp crust needs steam, and an open crumb needs strong gluten and a long proof in the basket.",
    "soup": "Chop the onions and carrots. Simmer the broth in a big pot, season the broth, and ladle it. "
    "Good stock needs bones, celery and garlic, and fresh herbs with pepper give the last touch of flavour.",
    "dessert": "Whisk the sugar with eggs and cream. Melt the chocolate, fold the cream in, and chill it. "
    "Vanilla and butter make the pastry rich, and icing with berries or caramel finishes each sweet slice.",
}
FOOTER = "Aprons and mugs are in the shop: https://shop.example.com\nNew lessons every Friday morning."


def cooking_video(dish, course, day=0, tags=None):
    own = ("tin spoon kitchen", "cooking", dish, f"{dish} masterclass", f"homemade {course}")
    return Video(
        id=dish,
        title=f"{dish.capitalize()} from scratch",
        description=f"Today's {course} is {dish}.\n{FOOTER}",
        channel="Tin Spoon Kitchen",
        language="en",
        published_at=datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=day),
        tags=own if tags is None else tags,
        transcript=Transcript.from_text(
            f"Today we make {dish}. {TALK[course]} That is my {dish}. {TALK[course]}"
        ),
    )


def cooking_channel():
    dishes = [(DISHES[course][number], course) for number in range(8) for course in DISHES]
    return [cooking_video(dish, course, day) for day, (dish, course) in enumerate(dishes)]


def tags_of(suggestions, count=50):
    return [suggestion.tag.lower() for suggestion in suggestions[:count]]


def recommended(suggestions):
    return [suggestion.tag.lower() for suggestion in suggestions if suggestion.recommended]
