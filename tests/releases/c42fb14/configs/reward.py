def brevity(sources, translations, references):
    return [-len(translation) for translation in translations]
