"""Fields that a source's terms restrict. A snapshot of format 1 marks them, but still holds them."""

import pandas as pd


def without_withheld(restaurants: pd.DataFrame) -> pd.DataFrame:
    marks = restaurants["withheld"].fillna("").map(str.split)
    marked = {column for columns in marks for column in columns}
    return restaurants.assign(
        **{column: restaurants[column].mask([column in each for each in marks]) for column in marked}
    )
